package dev.millrace.api;

/**
 * How far the load or repair of all of a subscription's tables has come.
 *
 * @param share from 0 up to, and never as much as, 1
 */
public record LoadProgress(int tablesDone, int tables, double share) {}
