package dev.lungo.langchain4j;

import static java.util.Objects.requireNonNullElse;

import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.request.DefaultChatRequestParameters;
import dev.langchain4j.model.chat.request.ResponseFormat;
import dev.langchain4j.model.chat.request.ResponseFormatType;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.model.chat.request.json.JsonSchema;
import dev.lungo.Constraint;
import dev.lungo.GenerationOptions;
import dev.lungo.Message;
import dev.lungo.Model;
import dev.lungo.ReplyStream;
import dev.lungo.Tool;
import dev.lungo.ToolChoice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Starts LangChain4j's requests on a model, with each of their parameters either applied or refused. */
final class ChatRequests {
    private static final String SCHEMA_INSTRUCTION = "Answer in JSON that is valid under this schema: ";

    private final Model model;
    private final GenerationOptions options;
    private final ChatRequestParameters defaults;

    ChatRequests(Model model, GenerationOptions options, ChatRequestParameters defaults) {
        if (!options.tools().isEmpty()) {
            throw new IllegalArgumentException(
                    "LangChain4j cannot run the tools in GenerationOptions. Give them as tool specifications.");
        }
        requireCommon(defaults);
        this.model = model;
        this.options = options;
        this.defaults = defaults;
    }

    ChatRequestParameters defaults() {
        return defaults;
    }

    /** @param request with the {@link #defaults()} merged in, as LangChain4j's interfaces do */
    ReplyStream start(ChatRequest request) {
        requireCommon(request.parameters());
        if (request.modelName() != null && !request.modelName().equals(defaults.modelName())) {
            throw new UnsupportedFeatureException(
                    "A request cannot choose a model, but its modelName is '%s'. Load that model and wrap it, or give this one that name in its default request parameters."
                            .formatted(request.modelName()));
        }
        return Failures.translate(() -> {
            List<Message> messages = new ArrayList<>();
            request.messages().forEach(message -> messages.add(ChatMessages.of(message)));
            GenerationOptions.Builder wanted = options.toBuilder();
            applySampling(request.parameters(), wanted);
            applyTools(request.parameters(), wanted);
            ResponseFormat format = request.responseFormat();
            if (format != null && format.jsonSchema() != null) {
                String schema = schema(format.jsonSchema());
                wanted.constraint(Constraint.jsonSchema(schema));
                showSchema(schema, messages);
            } else if (format != null && format.type() == ResponseFormatType.JSON) {
                wanted.constraint(Constraint.jsonObject());
            }
            return model.streamChat(messages, wanted.build());
        });
    }

    private static void requireCommon(ChatRequestParameters parameters) {
        if (parameters.getClass() != DefaultChatRequestParameters.class) {
            throw new UnsupportedFeatureException(
                    "Lungo cannot apply %s. Use ChatRequestParameters.builder(), and GenerationOptions for the rest."
                            .formatted(parameters.getClass().getName()));
        }
    }

    private static void applySampling(ChatRequestParameters given, GenerationOptions.Builder wanted) {
        Optional.ofNullable(given.temperature()).ifPresent(wanted::temperature);
        Optional.ofNullable(given.topK()).ifPresent(wanted::topK);
        Optional.ofNullable(given.topP()).ifPresent(wanted::topP);
        Optional.ofNullable(given.presencePenalty()).ifPresent(wanted::presencePenalty);
        Optional.ofNullable(given.frequencyPenalty()).ifPresent(wanted::frequencyPenalty);
        Optional.ofNullable(given.maxOutputTokens()).ifPresent(wanted::maxTokens);
        given.stopSequences().forEach(wanted::stop);
    }

    private static void applyTools(ChatRequestParameters given, GenerationOptions.Builder wanted) {
        given.toolSpecifications().forEach(specification -> wanted.tool(tool(specification)));
        if (given.toolChoice() != null) {
            wanted.toolChoice(
                    switch (given.toolChoice()) {
                        case AUTO -> ToolChoice.AUTO;
                        case REQUIRED -> ToolChoice.REQUIRED;
                        case NONE -> ToolChoice.NONE;
                    });
        }
    }

    private static Tool tool(ToolSpecification specification) {
        String description = requireNonNullElse(specification.description(), "");
        JsonObjectSchema parameters = specification.parameters();
        boolean takesNothing = parameters == null
                || (parameters.properties().isEmpty() && !Boolean.TRUE.equals(parameters.additionalProperties()));
        return takesNothing
                ? Tool.of(specification.name(), description)
                : Tool.of(specification.name(), description, SchemaWriter.write(parameters));
    }

    private static String schema(JsonSchema schema) {
        if (schema.rootElement() == null) {
            throw new IllegalArgumentException("The schema '%s' has no root element.".formatted(schema.name()));
        }
        return SchemaWriter.write(schema.rootElement());
    }

    /**
     * A model cannot see a constraint, and AiServices leaves a format out of the prompt once a schema can carry it. The
     * fields' names and descriptions would be lost, so the schema joins the user's last message.
     */
    private static void showSchema(String schema, List<Message> messages) {
        int last = messages.stream().map(Message::role).toList().lastIndexOf("user");
        if (last < 0) {
            messages.add(Message.user(SCHEMA_INSTRUCTION + schema));
        } else {
            messages.set(last, Message.user(messages.get(last).text() + "\n\n" + SCHEMA_INSTRUCTION + schema));
        }
    }
}
