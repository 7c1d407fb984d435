package dev.millrace.simulation;

import dev.millrace.testing.TestTables;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** An xBase program at the target. It adds rows of its own and packs, whether or not we have a transaction half written. */
final class BranchProgram {
    private static final int FIRST_ID = 900_000;
    private static final Set<Action> QUIET_ACTIONS =
            Set.of(Action.PAUSE, Action.RESUME, Action.PROCESS, Action.RESTART);

    private final World world;
    private final Random random;
    private final List<SourceTable> tables;
    private final Map<SourceTable, List<Version>> rows = new EnumMap<>(SourceTable.class);

    BranchProgram(World world) {
        this.world = world;
        this.random = world.plan.random(9);
        // A restore or a repair would rightly take its rows away.
        boolean present = random.nextBoolean()
                && !world.plan.sqlite()
                && !world.plan.has(Fault.RESTORE)
                && !world.plan.has(Fault.QUEUE_DAMAGE)
                && QUIET_ACTIONS.containsAll(world.plan.actions());
        this.tables = world.plan.tables().stream()
                .filter(table -> present && !table.indexed)
                .toList();
    }

    List<Version> rowsIn(SourceTable table) {
        return rows.computeIfAbsent(table, _ -> new ArrayList<>());
    }

    /** A repair takes away the rows that the source lacks. */
    void noteRepair() {
        rows.clear();
    }

    /** For use once the target is loaded. */
    void act() {
        if (tables.isEmpty()) {
            return;
        }
        SourceTable table = tables.get(random.nextInt(tables.size()));
        TestTables file = TestTables.open(world.outside, World.TARGET.resolve(table.fileName()), "");
        // A PACK would copy a record that a power cut tore before we have repaired it, which nobody could help.
        if (random.nextInt(3) == 0 && !world.struck.contains(Fault.POWER_CUT)) {
            world.note("the branch packs " + table);
            file.pack();
        } else {
            Version row = table.firstRow(FIRST_ID + rowsIn(table).size());
            world.note("the branch adds " + row + " to " + table);
            file.append(row.values().toArray());
            rowsIn(table).add(row);
        }
    }
}
