/** Windows and Samba shares as a disk. */
@NullMarked
package dev.millrace.disk.smb;

import org.jspecify.annotations.NullMarked;
