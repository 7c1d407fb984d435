package dev.millrace.disk.smb;

import dev.millrace.change.Code;
import java.io.IOException;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;

/** Which end of a replication a share is, and so by which codes its outages are reported. */
public enum ShareSide {
    SOURCE(Code.SOURCE_UNAVAILABLE, Code.SOURCE_LOGIN_FAILED),
    TARGET(Code.TARGET_UNREACHABLE, Code.LOGIN_FAILED);

    private final Code outage;
    private final Code refusal;

    ShareSide(Code outage, Code refusal) {
        this.outage = outage;
        this.refusal = refusal;
    }

    /** An outage stays an {@link IOException}, as on any disk. Its cause is the problem to report. */
    <T> T attempt(IOSupplier<T> work) throws IOException {
        try {
            return work.get();
        } catch (ShareUnavailableException unavailable) {
            String message = String.valueOf(unavailable.getMessage());
            throw new IOException(
                    message.replaceFirst("\\.$", ""),
                    (unavailable.isRefusal() ? refusal : outage).exception(message, unavailable.remedy()));
        }
    }

    void perform(IORunnable work) throws IOException {
        attempt(() -> {
            work.run();
            return true;
        });
    }
}
