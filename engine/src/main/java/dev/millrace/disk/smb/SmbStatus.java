package dev.millrace.disk.smb;

import com.hierynomus.mssmb2.SMB2Packet;
import dev.millrace.disk.FileInUseException;
import dev.millrace.disk.LockedRangeException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** A server's answers, as far as we tell them apart. The numbers are Windows' NTSTATUS codes. */
enum SmbStatus {
    SUCCESS(0),
    /** Of a file or a listing. */
    END(0xC0000011, 0x80000006),
    ABSENT(0xC000000F, 0xC0000034, 0xC000003A, 0xC0000103),
    BAD_NAME(0xC0000033, 0xC000003B),
    EXISTS(0xC0000035),
    /** A sharing violation, or a file that is deleted once its last user closes it. */
    IN_USE(0xC0000043, 0xC0000056),
    LOCKED(0xC0000054, 0xC0000055),
    DENIED(0xC0000022, 0xC0000061, 0xC00000A2, 0xC0000121),
    IS_FOLDER(0xC00000BA),
    NOT_EMPTY(0xC0000101),
    FULL(0xC000007F, 0xC0000044),
    NOT_SUPPORTED(0xC00000BB, 0xC0000010),
    ELSEWHERE(0xC0000257),
    /** The server has closed our file, share or session. */
    DROPPED(0xC0000128, 0xC00000C9, 0xC0000203, 0xC000035C),
    NO_SHARE(0xC00000CC),
    BAD_LOGIN(0xC000006D, 0xC000006A, 0xC0000064),
    PASSWORD_EXPIRED(0xC0000071, 0xC0000224),
    ACCOUNT_BARRED(0xC000006E, 0xC000006F, 0xC0000070, 0xC0000072, 0xC000015B, 0xC0000193, 0xC0000234),
    OTHER;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<Integer> codes;

    SmbStatus(Integer... codes) {
        this.codes = List.of(codes);
    }

    static SmbStatus of(SMB2Packet answer) {
        return of(answer.getHeader().getStatusCode());
    }

    static SmbStatus of(long code) {
        return code == 0
                ? SUCCESS
                : Arrays.stream(values())
                        .filter(status -> status.codes.contains((int) code))
                        .findFirst()
                        .orElse(OTHER);
    }

    /** Throws what the local disk would for the same failure. */
    static <T extends SMB2Packet> T require(T answer, Path path) throws IOException {
        String file = path.toString();
        return switch (of(answer)) {
            case SUCCESS -> answer;
            case ABSENT -> throw new NoSuchFileException(file);
            case EXISTS -> throw new FileAlreadyExistsException(file);
            case IN_USE -> throw new FileInUseException(path);
            case LOCKED -> throw new LockedRangeException(path);
            case DENIED -> throw new AccessDeniedException(file);
            case NOT_EMPTY -> throw new DirectoryNotEmptyException(file);
            case BAD_NAME -> throw new FileSystemException(file, null, "the server does not allow this name");
            case IS_FOLDER -> throw new FileSystemException(file, null, "Is a directory");
            case FULL -> throw new FileSystemException(file, null, "No space left on device");
            case ELSEWHERE ->
                throw new FileSystemException(file, null, "it is a DFS link, so give the server and share behind it");
            default ->
                throw new FileSystemException(
                        file,
                        null,
                        "the server answers with status 0x%08X"
                                .formatted(answer.getHeader().getStatusCode()));
        };
    }
}
