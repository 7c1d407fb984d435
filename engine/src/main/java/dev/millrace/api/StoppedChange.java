package dev.millrace.api;

import dev.millrace.change.Problem;
import java.util.List;

/**
 * All that is needed to decide about a change that cannot be applied.
 *
 * @param targetRows the target's rows with that key; in each cell, before is the target's value and after the change's
 * @param transaction the first few hundred changes of its transaction
 * @param choices the decisions that make sense here
 */
public record StoppedChange(
        Problem problem,
        ChangeView change,
        List<List<CellView>> targetRows,
        List<ChangeView> transaction,
        long transactionSize,
        List<Decision.Kind> choices) {}
