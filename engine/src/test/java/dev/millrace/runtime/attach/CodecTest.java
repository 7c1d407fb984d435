package dev.millrace.runtime.attach;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JavaType;
import dev.millrace.api.Engine;
import dev.millrace.api.QueueReader;
import dev.millrace.api.Repairs;
import dev.millrace.api.Table;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whatever the engine's API takes or returns means the same in an attached process. It finds the types by itself. */
class CodecTest {
    private static final TableSchema TABLE =
            TestTables.schema("items", "ID N5, NAME C10").keyedBy(List.of("ID"));
    private static final List<Object> CELLS = List.of(
            "text",
            1,
            2L,
            1.0,
            -0.0,
            Double.NaN,
            Double.NEGATIVE_INFINITY,
            1.5f,
            true,
            new BigDecimal("1.50"),
            new byte[] {0, -1},
            LocalDate.of(2024, 2, 29),
            LocalTime.of(1, 2, 3, 4000),
            LocalDateTime.of(1, 1, 1, 0, 0),
            new UUID(1, 2));
    private static final Map<Class<?>, List<?>> SIMPLE = Map.ofEntries(
            Map.entry(boolean.class, List.of(true, false)),
            Map.entry(Boolean.class, List.of(true, false)),
            Map.entry(int.class, List.of(1)),
            Map.entry(Integer.class, List.of(1)),
            Map.entry(long.class, List.of(Long.MAX_VALUE)),
            Map.entry(Long.class, List.of(Long.MAX_VALUE)),
            Map.entry(double.class, List.of(0.1)),
            Map.entry(String.class, List.of("Zoë \"x\"\n")),
            Map.entry(byte[].class, List.of(new byte[] {0, -1})),
            Map.entry(UUID.class, List.of(new UUID(1, 2))),
            Map.entry(Instant.class, List.of(Instant.ofEpochSecond(1, 1))),
            Map.entry(Duration.class, List.of(Duration.ofSeconds(1, 1))),
            Map.entry(LocalTime.class, List.of(LocalTime.of(2, 30))),
            Map.entry(Path.class, List.of(Path.of("a ü%20#?.add").toAbsolutePath())),
            Map.entry(TableSchema.class, List.of(TABLE)),
            Map.entry(Row.class, List.of(Row.of(TABLE, List.of(1, "é")))),
            Map.entry(Object.class, CELLS));

    private final Deque<Class<?>> making = new ArrayDeque<>();

    @Test
    void everyArgumentAndResultArrivesAsItWasSent() throws Exception {
        List<Class<?>> parts = new ArrayList<>(List.of(Engine.class));
        Set<JavaType> values = new LinkedHashSet<>();
        for (int i = 0; i < parts.size(); i++) {
            for (Method method : parts.get(i).getMethods()) {
                if (Modifier.isStatic(method.getModifiers())) {
                    continue;
                }
                Stream.of(method.getGenericParameterTypes())
                        .map(ApiCodec::typeOf)
                        .forEach(values::add);
                JavaType result = ApiCodec.typeOf(method.getGenericReturnType());
                Class<?> item = (result.hasRawClass(List.class) ? result.getContentType() : result).getRawClass();
                if (ApiCodec.isRemote(item) && !parts.contains(item)) {
                    parts.add(item);
                } else if (!ApiCodec.isRemote(item) && item != void.class) {
                    values.add(result);
                }
            }
        }

        assertThat(parts).contains(Repairs.class, Table.class, QueueReader.class);
        for (JavaType type : values) {
            for (Object sent : samples(type)) {
                assertThat(comparable(throughAFrame(sent, type))).as("%s", type).isEqualTo(comparable(sent));
            }
        }
    }

    @Test
    void aMemoMayBeAsLongAsAFrameAllows() throws IOException {
        assertThat(ApiCodec.MAPPER.getFactory().streamReadConstraints().getMaxStringLength())
                .isGreaterThanOrEqualTo(256 << 20);
        String memo = "x".repeat(21 << 20);
        assertThat(memo.equals(throughAFrame(memo, ApiCodec.typeOf(String.class))))
                .isTrue();
    }

    /** Arrays have no equals, and AssertJ's recursive comparison takes a minute over these values. */
    private static Object comparable(Object value) throws ReflectiveOperationException {
        List<Object> parts = new ArrayList<>();
        switch (value) {
            case byte[] bytes -> {
                return ByteBuffer.wrap(bytes);
            }
            case List<?> items -> parts.addAll(items);
            case Optional<?> maybe -> parts.addAll(Arrays.asList(Optional.class, maybe.orElse(null)));
            case Map<?, ?> map -> map.forEach((key, item) -> parts.add(Arrays.asList(Map.class, key, item)));
            case Record record -> {
                parts.add(record.getClass());
                for (RecordComponent component : record.getClass().getRecordComponents()) {
                    parts.add(component.getAccessor().invoke(record));
                }
            }
            case null, default -> {
                return value;
            }
        }
        for (int i = 0; i < parts.size(); i++) {
            parts.set(i, comparable(parts.get(i)));
        }
        return parts;
    }

    private static Object throughAFrame(Object value, JavaType type) throws IOException {
        byte[] frame =
                ApiCodec.MAPPER.writeValueAsBytes(new ControlChannel.Reply(1, ApiCodec.encode(value, type), null));
        return ApiCodec.decode(
                ApiCodec.MAPPER.readValue(frame, ControlChannel.Reply.class).result(), type);
    }

    /** Values that between them have every case of every part of a type. None for a record that is inside itself. */
    private List<?> samples(JavaType type) throws ReflectiveOperationException {
        Class<?> raw = type.getRawClass();
        if (SIMPLE.containsKey(raw)) {
            return SIMPLE.get(raw);
        } else if (raw.isEnum()) {
            return List.of(raw.getEnumConstants());
        } else if (raw == List.class) {
            return List.of(new ArrayList<>(samples(type.getContentType())));
        } else if (raw == Set.class) {
            return List.of(new HashSet<>(samples(type.getContentType())));
        } else if (raw == Map.class) {
            Object key = samples(type.getKeyType()).getFirst();
            return samples(type.getContentType()).stream()
                    .map(value -> new HashMap<>(Map.of(key, value)))
                    .toList();
        } else if (raw == Optional.class) {
            return Stream.concat(
                            Stream.of(Optional.empty()),
                            samples(type.containedType(0)).stream().map(Optional::of))
                    .toList();
        } else if (raw.isSealed()) {
            List<Object> cases = new ArrayList<>();
            for (Class<?> each : raw.getPermittedSubclasses()) {
                cases.addAll(samples(ApiCodec.typeOf(each)));
            }
            return cases;
        }
        assertThat(raw.isRecord())
                .as("%s, within %s, is a plain value", type, making)
                .isTrue();
        return making.contains(raw) ? List.of() : records(raw);
    }

    private List<?> records(Class<?> type) throws ReflectiveOperationException {
        List<List<?>> parts = new ArrayList<>();
        making.push(type);
        for (RecordComponent component : type.getRecordComponents()) {
            parts.add(samples(ApiCodec.typeOf(component.getGenericType())));
        }
        making.pop();
        Constructor<?> constructor = type.getDeclaredConstructor(Stream.of(type.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new));
        List<Object> made = new ArrayList<>();
        for (int i = 0; i < parts.stream().mapToInt(List::size).max().orElse(1); i++) {
            int turn = i;
            made.add(constructor.newInstance(parts.stream()
                    .map(part -> part.isEmpty() ? null : part.get(turn % part.size()))
                    .toArray()));
        }
        return made;
    }
}
