package dev.lungo.langchain4j;

import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.agent.tool.ToolSpecifications;
import java.util.List;

/** The tools that {@link Scripts#agent} calls. */
final class Desk {
    static final List<ToolSpecification> TOOLS = ToolSpecifications.toolSpecificationsFrom(Desk.class);

    @Tool("Adds two numbers.")
    String add(@P("The first.") int a, int b) {
        return "sum=" + (a + b);
    }

    @Tool
    String now() {
        return "time=noon";
    }
}
