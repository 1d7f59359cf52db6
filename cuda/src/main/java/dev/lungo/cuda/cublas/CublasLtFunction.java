package dev.lungo.cuda.cublas;

import dev.lungo.cuda.link.NativeFunction;

/** What Lungo calls of {@code cublasLt.h}. */
public enum CublasLtFunction implements NativeFunction {
    cublasLtGetVersion(""),
    cublasLtGetStatusName("i"),
    cublasLtCreate("p"),
    cublasLtDestroy("p"),
    cublasLtMatmulDescCreate("pii"),
    cublasLtMatmulDescSetAttribute("pipl"),
    cublasLtMatmulDescDestroy("p"),
    cublasLtMatrixLayoutCreate("pilll"),
    cublasLtMatrixLayoutDestroy("p"),
    cublasLtMatmulPreferenceCreate("p"),
    cublasLtMatmulPreferenceSetAttribute("pipl"),
    cublasLtMatmulPreferenceDestroy("p"),
    cublasLtMatmulAlgoGetHeuristic("pppppppipp"),
    cublasLtMatmulAlgoConfigGetAttribute("piplp"),
    cublasLtMatmul("pppppppppppppplp");

    private final String parameters;

    CublasLtFunction(String parameters) {
        this.parameters = parameters;
    }

    @Override
    public String parameters() {
        return parameters;
    }

    @Override
    public char result() {
        return switch (this) {
            case cublasLtGetVersion -> 'l';
            case cublasLtGetStatusName -> 'p';
            default -> 'i';
        };
    }
}
