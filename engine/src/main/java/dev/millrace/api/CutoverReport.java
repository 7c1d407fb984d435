package dev.millrace.api;

import java.util.List;

/** The checklist of a cutover. The target may take over if every step passed. */
public record CutoverReport(List<Step> steps) {
    public record Step(String name, boolean passed, String detail) {}

    public boolean go() {
        return steps.stream().allMatch(Step::passed);
    }
}
