package dev.millrace.runtime.attach;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.change.Json;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.temporal.Temporal;
import java.util.Base64;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The API's arguments and results as JSON, by the types that its methods declare. */
final class Codec {
    static final ObjectMapper MAPPER = mapper();

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
    private interface Named {}

    private record StoredRow(TableSchema schema, String base64) {}

    private Codec() {}

    /** Whether objects of a type stay with the engine, and are reached by a handle. */
    static boolean isRemote(Class<?> type) {
        return type.isInterface() && !type.isSealed() && type.getPackage().equals(Engine.class.getPackage());
    }

    /** Tells apart the methods of one interface. */
    static String nameOf(Method method) {
        return method.getName()
                + Stream.of(method.getParameterTypes())
                        .map(Class::getSimpleName)
                        .toList();
    }

    static JavaType typeOf(Type type) {
        return MAPPER.constructType(type);
    }

    static JsonNode encode(@Nullable Object value, JavaType type) throws IOException {
        if (value instanceof Optional<?> optional) {
            return encode(optional.orElse(null), type.containedTypeOrUnknown(0));
        }
        return MAPPER.readTree(MAPPER.writerFor(type).writeValueAsBytes(value));
    }

    static @Nullable Object decode(@Nullable JsonNode json, JavaType type) throws IOException {
        if (type.hasRawClass(Optional.class)) {
            return Optional.ofNullable(decode(json, type.containedTypeOrUnknown(0)));
        }
        return json == null || json.isNull() ? null : MAPPER.treeToValue(json, type);
    }

    private static ObjectMapper mapper() {
        SimpleModule rows = new SimpleModule()
                .addSerializer(Row.class, new JsonSerializer<>() {
                    @Override
                    public void serialize(Row row, JsonGenerator out, SerializerProvider provider) throws IOException {
                        provider.defaultSerializeValue(
                                new StoredRow(row.schema(), Base64.getEncoder().encodeToString(row.bytes())), out);
                    }
                })
                .addDeserializer(Row.class, new JsonDeserializer<>() {
                    @Override
                    public Row deserialize(JsonParser in, DeserializationContext context) throws IOException {
                        StoredRow stored = context.readValue(in, StoredRow.class);
                        return new Row(stored.schema(), Base64.getDecoder().decode(stored.base64()));
                    }
                });
        // A cell's value is declared as Object, so it travels with its type, of which only these are allowed.
        BasicPolymorphicTypeValidator.Builder values = BasicPolymorphicTypeValidator.builder();
        Stream.of(
                        Long.class,
                        Short.class,
                        Byte.class,
                        Float.class,
                        BigDecimal.class,
                        BigInteger.class,
                        byte[].class,
                        UUID.class,
                        Temporal.class)
                .forEach(values::allowIfSubType);
        ObjectMapper mapper = Json.MAPPER.copy().registerModule(rows).addMixIn(Edit.class, Named.class);
        mapper.registerSubtypes(Edit.class.getPermittedSubclasses());
        mapper.configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);
        mapper.configOverride(BigDecimal.class).setFormat(JsonFormat.Value.forShape(JsonFormat.Shape.STRING));
        return mapper.activateDefaultTyping(values.build(), ObjectMapper.DefaultTyping.JAVA_LANG_OBJECT);
    }
}
