package dev.millrace.app.window.support;

import static dev.millrace.app.window.support.Words.text;

import java.util.List;

/** The code pages on offer. The empty name leaves the choice to each table's header. */
public final class CodePages {
    public static final List<String> NAMES = List.of(
            "",
            "windows-1252",
            "IBM437",
            "IBM850",
            "ISO-8859-1",
            "UTF-8",
            "windows-1250",
            "IBM852",
            "ISO-8859-2",
            "windows-1251",
            "IBM866",
            "KOI8-R",
            "windows-1253",
            "x-IBM737",
            "windows-1254",
            "IBM857",
            "windows-1255",
            "IBM862",
            "windows-1256",
            "windows-1257",
            "IBM775",
            "IBM860",
            "IBM861",
            "IBM863",
            "IBM865",
            "IBM00858",
            "ISO-8859-15",
            "x-windows-874",
            "windows-31j",
            "GBK",
            "x-windows-949",
            "x-windows-950");

    private CodePages() {}

    public static String label(String name) {
        return name.isEmpty() ? text("encoding.fromHeader") : name;
    }
}
