package dev.millrace.app.cli;

import dev.millrace.change.CodePages;
import dev.millrace.change.ProblemException;
import picocli.CommandLine;

/** Refuses an unknown code page as wrong usage, before anything is set up. */
final class EncodingName implements CommandLine.ITypeConverter<String> {
    @Override
    public String convert(String typed) {
        try {
            return CodePages.canonical(typed);
        } catch (ProblemException unknown) {
            throw new CommandLine.TypeConversionException(unknown.problem().toString());
        }
    }
}
