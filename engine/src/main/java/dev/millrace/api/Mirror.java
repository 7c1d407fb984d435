package dev.millrace.api;

import java.util.List;

/**
 * A mirror that is set up. The caller runs and closes the engine.
 *
 * @param tables every table of the plan with its key; one that has a problem is left out of the copy
 */
public record Mirror(Engine engine, String subscription, List<TableSurvey> tables) {}
