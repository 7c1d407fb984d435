package dev.millrace.api;

/** A named set of articles. While it is disabled, its subscriptions are paused. */
public record Publication(String name, String comment, boolean enabled) {}
