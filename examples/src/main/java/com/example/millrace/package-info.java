/** Four short extensions, built against Millrace's public API alone. */
@NullMarked
package com.example.millrace;

import org.jspecify.annotations.NullMarked;
