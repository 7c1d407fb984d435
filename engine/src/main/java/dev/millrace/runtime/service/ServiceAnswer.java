package dev.millrace.runtime.service;

import dev.millrace.api.ServiceStatus;
import dev.millrace.change.Problem;
import dev.millrace.disk.Disk;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/**
 * What the service has made of an order. It lies in the service's own folder, since the dictionary's may be out of reach.
 *
 * @param order empty if none could be read
 * @param at when the service looked for the order
 */
record ServiceAnswer(String order, Instant at, ServiceStatus.State state, List<Problem> problems) {
    static StateFile<ServiceAnswer> fileOf(Disk disk, ServiceManager manager, Path dictionary) {
        return new StateFile<>(
                disk, manager.folder().resolve(ServiceManager.idOf(dictionary) + ".json"), ServiceAnswer.class);
    }
}
