package dev.millrace.xbase.index;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The bytes of a CDX tag's pages.
 *
 * <pre>
 * page     = flags u16 (1 root, 2 leaf), count u16, left u32, right u32, interior | leaf
 * interior = (key, record u32 BE, child u32 BE)...
 * leaf     = free u16, three masks (u32, u8, u8), three bit counts, width u8, entry..., gap, key bytes last to first
 * entry    = width bytes: from the lowest bit the record, the bytes shared with the last key, the bytes of padding
 * </pre>
 */
final class CdxPages {
    static final int SIZE = 512;

    private static final int INTERIOR_START = 12;
    private static final int LEAF_START = 24;
    private static final int NARROWEST_ENTRY = 3;
    private static final int ROOT = 1;
    private static final int LEAF = 2;

    private final int keyLength;
    private final int pointerUnit;
    private final int countBits;

    CdxPages(int keyLength, int pointerUnit) {
        this.keyLength = keyLength;
        this.pointerUnit = pointerUnit;
        this.countBits = bitLength(keyLength);
    }

    boolean fits(Page page) {
        return page.leaf ? freeBytes(page, width(page)) >= 0 : INTERIOR_START + page.count * (keyLength + 8) <= SIZE;
    }

    /** Works out how a leaf's key is stored, after it or the one before it has changed. */
    void pack(Page leaf, int slot, byte pad) {
        if (slot < leaf.count) {
            int from = slot * keyLength;
            int length = keyLength;
            while (length > 0 && leaf.keys[from + length - 1] == pad) {
                length--;
            }
            int shared = slot == 0
                    ? 0
                    : Arrays.mismatch(
                            leaf.keys, from, from + length, leaf.keys, from - keyLength, from - keyLength + length);
            leaf.packing[slot] = packing(shared < 0 ? length : shared, keyLength - length);
        }
    }

    Page decode(Tree tree, int address, ByteBuffer bytes, byte pad) {
        boolean leaf = (bytes.get(0) & LEAF) != 0;
        int count = bytes.getChar(2);
        int width = leaf ? bytes.get(23) : keyLength + 8;
        if (width < 1
                || (leaf ? LEAF_START : INTERIOR_START) + count * width > SIZE
                || (leaf ? width > Long.BYTES : count == 0)) {
            throw tree.pages.damaged("a page's entries do not fit it");
        }
        Page page = new Page(tree, address, count + 4);
        page.leaf = leaf;
        page.count = count;
        page.left = pointer(bytes.getInt(4));
        page.right = pointer(bytes.getInt(8));
        if (leaf) {
            decodeLeaf(page, bytes, width, pad);
        } else {
            for (int i = 0, at = INTERIOR_START; i < count; i++, at += width) {
                bytes.get(at, page.keys, i * keyLength, keyLength);
                page.records[i] = Integer.reverseBytes(bytes.getInt(at + keyLength));
                page.children[i] = pointer(Integer.reverseBytes(bytes.getInt(at + keyLength + 4)));
            }
        }
        return page;
    }

    void encode(Page page, boolean root, ByteBuffer into) {
        into.putChar((char) ((root ? ROOT : 0) | (page.leaf ? LEAF : 0)))
                .putChar((char) page.count)
                .putInt(page.left)
                .putInt(page.right);
        if (page.leaf) {
            encodeLeaf(page, into);
            return;
        }
        for (int i = 0; i < page.count; i++) {
            into.put(page.keys, i * keyLength, keyLength)
                    .putInt(Integer.reverseBytes(page.records[i]))
                    .putInt(Integer.reverseBytes(page.children[i]));
        }
    }

    private void decodeLeaf(Page page, ByteBuffer buffer, int width, byte pad) {
        byte[] bytes = buffer.array();
        int recordMask = buffer.getInt(14);
        int paddingShift = width * Byte.SIZE - buffer.get(22);
        int sharedShift = paddingShift - buffer.get(21);
        int sharedMask = buffer.get(18) & 0xFF;
        int paddingMask = buffer.get(19) & 0xFF;
        int entriesEnd = LEAF_START + page.count * width;
        int keysStart = SIZE;
        int base = buffer.arrayOffset();
        Arrays.fill(page.keys, pad);
        for (int i = 0; i < page.count; i++) {
            // Read from the entry's end, since eight bytes from its start may pass the page's.
            long entry = buffer.getLong(LEAF_START + (i + 1) * width - Long.BYTES) >>> (Long.SIZE - width * Byte.SIZE);
            int shared = (int) (entry >>> sharedShift) & sharedMask;
            int padding = (int) (entry >>> paddingShift) & paddingMask;
            int stored = keyLength - shared - padding;
            keysStart -= stored;
            if (stored < 0 || keysStart < entriesEnd || (i == 0 && shared > 0)) {
                throw page.tree.pages.damaged("a page's keys do not fit it");
            }
            int at = i * keyLength;
            System.arraycopy(page.keys, Math.max(0, at - keyLength), page.keys, at, shared);
            System.arraycopy(bytes, base + keysStart, page.keys, at + shared, stored);
            page.records[i] = (int) entry & recordMask;
            page.packing[i] = packing(shared, padding);
        }
    }

    private void encodeLeaf(Page page, ByteBuffer into) {
        int width = width(page);
        int recordBits = width * Byte.SIZE - 2 * countBits;
        byte countMask = (byte) ((1 << countBits) - 1);
        into.putChar((char) freeBytes(page, width))
                .putInt((int) ((1L << recordBits) - 1))
                .put(countMask)
                .put(countMask);
        into.put((byte) recordBits).put((byte) countBits).put((byte) countBits).put((byte) width);
        byte[] bytes = into.array();
        int at = into.arrayOffset() + LEAF_START;
        int keysStart = into.arrayOffset() + SIZE;
        for (int i = 0; i < page.count; i++) {
            int shared = shared(page.packing[i]);
            int padding = padding(page.packing[i]);
            long entry = page.records[i] | (long) (shared | padding << countBits) << recordBits;
            for (int b = 0; b < width; b++) {
                bytes[at++] = (byte) (entry >>> (b * Byte.SIZE));
            }
            int stored = keyLength - shared - padding;
            keysStart -= stored;
            System.arraycopy(page.keys, i * keyLength + shared, bytes, keysStart, stored);
        }
    }

    private int width(Page leaf) {
        int bits = 0;
        for (int i = 0; i < leaf.count; i++) {
            bits |= leaf.records[i];
        }
        return Math.max(NARROWEST_ENTRY, Math.ceilDiv(bitLength(bits) + 2 * countBits, Byte.SIZE));
    }

    private int freeBytes(Page leaf, int width) {
        // Neither half of the sum can carry into the other.
        int saved = 0;
        for (int i = 0; i < leaf.count; i++) {
            saved += leaf.packing[i];
        }
        return SIZE - LEAF_START - leaf.count * (width + keyLength) + shared(saved) + padding(saved);
    }

    private int pointer(int stored) {
        return stored == Page.NONE ? stored : stored * pointerUnit;
    }

    private static int packing(int shared, int padding) {
        return shared << Short.SIZE | padding;
    }

    private static int shared(int packing) {
        return packing >>> Short.SIZE;
    }

    private static int padding(int packing) {
        return packing & 0xFFFF;
    }

    private static int bitLength(int value) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(value);
    }
}
