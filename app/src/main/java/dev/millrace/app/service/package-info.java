/** What an unattended engine shows to monitoring systems. */
@NullMarked
package dev.millrace.app.service;

import org.jspecify.annotations.NullMarked;
