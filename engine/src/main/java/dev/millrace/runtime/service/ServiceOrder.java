package dev.millrace.runtime.service;

import dev.millrace.catalog.StateFolder;
import dev.millrace.disk.Disk;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.util.UUID;

/**
 * What the service is to do with a dictionary.
 *
 * @param id names it in its answer
 * @param prove whether to answer with all that the service cannot reach
 */
record ServiceOrder(String id, boolean run, boolean prove) {
    static ServiceOrder of(boolean run, boolean prove) {
        return new ServiceOrder(UUID.randomUUID().toString(), run, prove);
    }

    static StateFile<ServiceOrder> fileOf(Disk disk, Path dictionary) {
        return new StateFile<>(disk, StateFolder.of(dictionary).resolve("service.json"), ServiceOrder.class);
    }
}
