import org.jspecify.annotations.NullMarked;

/** The {@code lungo} command. */
@NullMarked
module dev.lungo.app {
    requires static org.jspecify;
    requires dev.lungo;
    requires info.picocli;
    requires me.tongfei.progressbar;
    requires org.jline.reader;
    requires tools.jackson.core;

    opens dev.lungo.app to
            info.picocli;

    provides System.LoggerFinder with
            dev.lungo.app.PlainLoggerFinder;
}
