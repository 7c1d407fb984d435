package dev.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.junit.jupiter.api.Test;

class DictionaryFormatTest {
    @Test
    void rowsThatAllPointAtOneMemoAreDamageAndNotCopiedEach() {
        List<DictionaryRow> one = List.of(new DictionaryRow("View", "v", "", "x".repeat(1 << 20)));
        byte[] add = DictionaryFormat.encodeRows(one);
        int row = add.length - DictionaryFormat.HEADER;
        ByteBuffer many = ByteBuffer.allocate(DictionaryFormat.HEADER + 5000 * row)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(add);
        while (many.hasRemaining()) {
            many.put(add, DictionaryFormat.HEADER, row);
        }

        assertThatThrownBy(
                        () -> DictionaryFormat.decode(many.putInt(24, 5000).array(), DictionaryFormat.encodeMemos(one)))
                .hasMessageContaining("The dictionary is damaged");
    }
}
