package dev.lungo.models.hub;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code org/name} or {@code org/name:TAG}. The repository's name is safe in a URL and as a folder's name. */
record ModelName(String repository, @Nullable String tag) {
    private static final Pattern FORM = Pattern.compile("(\\w[\\w.-]{0,95}/\\w[\\w.-]{0,95})(?::(\\w[\\w./+-]*))?");

    /** @param model what the user typed, which is known not to be an existing path */
    static ModelName parse(String model) {
        if (model.isBlank()) {
            throw new HubException("No model was named. Give a file, a folder or a hub name such as org/name.");
        }
        String shown = HubException.printable(model);
        if (model.startsWith("https://") || model.startsWith("http://")) {
            throw new HubException(shown + " is a web address. Give the model's name instead, as org/name.");
        }
        if (looksLikePath(model)) {
            throw new HubException(shown + " does not exist. Check the path, or give a hub name such as org/name.");
        }
        Matcher form = FORM.matcher(model);
        // "--" separates the parts of a cache folder's name, which is why the hub forbids it.
        if (!form.matches() || form.group(1).contains("--") || form.group(1).contains("..")) {
            throw new HubException(
                    shown + " is neither an existing path nor a hub name. Write org/name or org/name:Q4_K_M.");
        }
        return new ModelName(form.group(1), form.group(2));
    }

    private static boolean looksLikePath(String model) {
        int colon = model.indexOf(':');
        String name = (colon < 2 ? model : model.substring(0, colon)).toLowerCase(Locale.ROOT);
        return "/.~".indexOf(name.charAt(0)) >= 0
                || name.contains("\\")
                || name.indexOf('/') != name.lastIndexOf('/')
                || name.endsWith("/")
                || (colon < 0 && (name.endsWith(".gguf") || name.endsWith(".safetensors")));
    }

    @Override
    public String toString() {
        return tag == null ? repository : repository + ":" + tag;
    }
}
