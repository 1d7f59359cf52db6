import org.jspecify.annotations.NullMarked;

/** The {@code lungo} command. */
@NullMarked
module dev.lungo.app {
    // Only the server needs these, so the launcher adds them only for it.
    requires static io.vertx.core;
    requires static io.vertx.web;
    requires static micrometer.core;
    requires static micrometer.registry.prometheus;
    requires static org.jspecify;
    requires dev.lungo;
    requires dev.lungo.runtime;
    requires info.picocli;
    requires jdk.jfr;
    requires me.tongfei.progressbar;
    requires org.jline.reader;
    requires tools.jackson.core;

    opens dev.lungo.app to
            info.picocli;

    provides System.LoggerFinder with
            dev.lungo.app.PlainLoggerFinder;
}
