package dev.millrace.api;

/**
 * What one extension has done since the engine opened. An event that comes again after an abort counts again.
 *
 * @param skipped how many rows, transactions and other events it left out
 * @param rewritten how many changes it gave other values or another key
 * @param redirected how many changes it sent to another table
 * @param failures how often it threw or hung
 */
public record ExtensionCounts(String name, long events, long skipped, long rewritten, long redirected, long failures) {}
