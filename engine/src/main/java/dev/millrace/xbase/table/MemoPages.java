package dev.millrace.xbase.table;

import dev.millrace.disk.DiskFile;
import dev.millrace.disk.LockedRangeException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/**
 * Large pages of one memo file, for reading many scattered memos where each read is a round trip. A page shows the file
 * as it was when the page was first needed.
 */
public final class MemoPages {
    private static final int PAGE_BYTES = 128 << 10;
    private static final int MAX_PAGES = 128;

    private final SequencedMap<Long, ByteBuffer> pages = new LinkedHashMap<>();

    /** As {@link DiskFile#read(long, ByteBuffer)}. */
    int read(DiskFile file, long position, ByteBuffer into) throws IOException {
        int wanted = into.remaining();
        try {
            while (into.hasRemaining()) {
                long at = position + wanted - into.remaining();
                ByteBuffer page = page(file, at / PAGE_BYTES);
                int start = (int) (at % PAGE_BYTES);
                if (start >= page.limit()) {
                    break;
                }
                into.put(page.slice(start, Math.min(into.remaining(), page.limit() - start)));
            }
        } catch (LockedRangeException perhapsBesideWhatIsWanted) {
            file.read(position + wanted - into.remaining(), into);
        }
        return wanted - into.remaining();
    }

    private ByteBuffer page(DiskFile file, long number) throws IOException {
        ByteBuffer page = pages.get(number);
        if (page == null) {
            page = pages.size() < MAX_PAGES
                    ? ByteBuffer.allocate(PAGE_BYTES)
                    : pages.pollFirstEntry().getValue().clear();
            page.limit(file.read(number * PAGE_BYTES, page));
        }
        pages.putLast(number, page);
        return page;
    }
}
