package dev.millrace.app.window.palette;

import dev.millrace.app.window.workspace.Item;
import org.jspecify.annotations.Nullable;

/**
 * A line of the palette.
 *
 * @param remark its key, or where it belongs
 * @param kind the kind of item that it goes to, or null for a command
 */
public record Command(String label, String remark, Item.@Nullable Kind kind, Runnable work) {}
