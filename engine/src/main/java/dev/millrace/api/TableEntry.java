package dev.millrace.api;

/**
 * A table of the dictionary, with what its files do not say about themselves. Empty text means "find out".
 *
 * @param path the file, relative to the dictionary's folder or absolute
 * @param encoding the code page, overriding the header's mark
 */
public record TableEntry(String name, String path, String encoding) {}
