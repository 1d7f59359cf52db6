package dev.lungo.springai.boot;

import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.StringUtils;

/** Holds if Lungo is chosen as the provider, or if none is chosen and a model is named. */
abstract class ModelWanted extends SpringBootCondition {
    private final String providerProperty;
    private final String modelProperty;

    private ModelWanted(String kind) {
        providerProperty = "spring.ai.model." + kind;
        modelProperty = LungoProperties.PREFIX + "." + kind + ".model";
    }

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        Environment environment = context.getEnvironment();
        String provider = environment.getProperty(providerProperty, "");
        if (!provider.isBlank()) {
            return new ConditionOutcome(provider.equalsIgnoreCase("lungo"), providerProperty + " is " + provider);
        }
        boolean named = StringUtils.hasText(environment.getProperty(modelProperty));
        return new ConditionOutcome(named, modelProperty + (named ? " is set" : " is not set"));
    }

    static final class ForChat extends ModelWanted {
        ForChat() {
            super("chat");
        }
    }

    static final class ForEmbedding extends ModelWanted {
        ForEmbedding() {
            super("embedding");
        }
    }
}
