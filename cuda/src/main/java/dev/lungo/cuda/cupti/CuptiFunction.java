package dev.lungo.cuda.cupti;

import dev.lungo.cuda.link.NativeFunction;

/** What Lungo calls of {@code cupti.h}. */
public enum CuptiFunction implements NativeFunction {
    cuptiGetVersion("p"),
    cuptiGetResultString("ip"),
    cuptiGetTimestamp("p"),
    cuptiGetCallbackName("iip"),
    cuptiSetThreadIdType("i"),
    cuptiActivitySetAttribute("ipp"),
    cuptiActivityRegisterCallbacks("pp"),
    cuptiActivityEnable("i"),
    cuptiActivityDisable("i"),
    cuptiActivityPushExternalCorrelationId("il"),
    cuptiActivityPopExternalCorrelationId("ip"),
    cuptiActivityFlushAll("i"),
    cuptiActivityGetNextRecord("plp"),
    cuptiFinalize("");

    private final String parameters;

    CuptiFunction(String parameters) {
        this.parameters = parameters;
    }

    @Override
    public String parameters() {
        return parameters;
    }
}
