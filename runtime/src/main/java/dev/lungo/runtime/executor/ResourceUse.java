package dev.lungo.runtime.executor;

import java.util.Objects;

/** A thunk's use of a resource. Two uses of one resource conflict if one writes. */
public record ResourceUse(Resource resource, Access access) {
    public ResourceUse {
        Objects.requireNonNull(resource, "resource");
        Objects.requireNonNull(access, "access");
    }

    public static ResourceUse read(Resource resource) {
        return new ResourceUse(resource, Access.READ);
    }

    public static ResourceUse write(Resource resource) {
        return new ResourceUse(resource, Access.WRITE);
    }
}
