package dev.millrace.api;

import dev.millrace.change.Problem;
import java.util.List;
import java.util.Map;

/**
 * A mirror that is set up. The caller runs and closes the engine.
 *
 * @param subscription empty if only a history is kept
 * @param tables every table of the plan with its key; one that has a problem is left out of the copy
 * @param warnings by table, doubts about one that is copied all the same
 * @param leftOut the tables and files that stay behind on purpose
 */
public record Mirror(
        Engine engine,
        String subscription,
        List<TableSurvey> tables,
        Map<String, Problem> warnings,
        List<NotCopied> leftOut) {}
