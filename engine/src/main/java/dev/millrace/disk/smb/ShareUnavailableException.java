package dev.millrace.disk.smb;

import java.io.IOException;

/** No connection to a share could be made, or one was lost. */
final class ShareUnavailableException extends IOException {
    private static final long serialVersionUID = 1L;

    private final String remedy;
    private final boolean refused;

    private ShareUnavailableException(String message, String remedy, boolean refused) {
        super(message);
        this.remedy = remedy;
        this.refused = refused;
    }

    /** It may pass by itself. */
    static ShareUnavailableException outage(String message, String remedy) {
        return new ShareUnavailableException(message, remedy, false);
    }

    /** The server does not let us in as we ask. */
    static ShareUnavailableException refusal(String message, String remedy) {
        return new ShareUnavailableException(message, remedy, true);
    }

    String remedy() {
        return remedy;
    }

    boolean isRefusal() {
        return refused;
    }
}
