/**
 * The service that keeps dictionaries running. The system's {@link dev.millrace.runtime.service.ServiceManager} lists
 * which ones it may run, each one's state holds the {@link dev.millrace.runtime.service.ServiceOrder} for it, and the
 * service writes a {@link dev.millrace.runtime.service.ServiceAnswer}. So whoever may use a dictionary may start and stop it.
 */
@NullMarked
package dev.millrace.runtime.service;

import org.jspecify.annotations.NullMarked;
