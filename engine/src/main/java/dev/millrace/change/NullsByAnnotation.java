package dev.millrace.change;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a record's part that is null or missing an error of reading, unless its type is {@link Nullable}. */
final class NullsByAnnotation extends JacksonAnnotationIntrospector {
    @Override
    public JsonSetter.Value findSetterInfo(Annotated member) {
        if (!(member instanceof AnnotatedParameter part
                && part.getDeclaringClass().isRecord())) {
            return super.findSetterInfo(member);
        }
        AnnotatedType type =
                part.getDeclaringClass().getRecordComponents()[part.getIndex()].getAnnotatedType();
        AnnotatedType[] held = type instanceof AnnotatedParameterizedType container
                ? container.getAnnotatedActualTypeArguments()
                : new AnnotatedType[0];
        return JsonSetter.Value.construct(nullsOf(type), nullsOf(held));
    }

    private static Nulls nullsOf(AnnotatedType... types) {
        return Stream.of(types).anyMatch(type -> type.isAnnotationPresent(Nullable.class)) ? Nulls.SET : Nulls.FAIL;
    }
}
