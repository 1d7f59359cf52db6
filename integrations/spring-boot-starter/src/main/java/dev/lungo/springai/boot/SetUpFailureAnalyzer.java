package dev.lungo.springai.boot;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Has Boot print the cause of a failed start in place of a stack trace. */
final class SetUpFailureAnalyzer extends AbstractFailureAnalyzer<SetUpException> {
    @Override
    protected FailureAnalysis analyze(Throwable rootFailure, SetUpException cause) {
        return new FailureAnalysis(cause.getMessage(), "Check the properties under " + cause.prefix() + ".", cause);
    }
}
