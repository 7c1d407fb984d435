package dev.millrace.testing;

import dev.millrace.api.extension.Extension;

/** Hears everything and does nothing. */
public final class IdleExtension implements Extension {
    @Override
    public int apiVersion() {
        return API_VERSION;
    }
}
