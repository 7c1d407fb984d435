package dev.millrace.app.cli.data;

import dev.millrace.api.PointInTime;
import dev.millrace.change.ProblemException;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an option that is a time or an LSN. */
public final class PointOption implements ITypeConverter<PointInTime> {
    public static final String LABEL = "TIME|LSN";

    @Override
    public PointInTime convert(String text) {
        try {
            return PointInTime.parse(text);
        } catch (ProblemException unclear) {
            throw new TypeConversionException(
                    unclear.problem().message() + " " + unclear.problem().remedy());
        }
    }
}
