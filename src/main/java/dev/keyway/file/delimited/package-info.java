/** CSV and other delimited text. */
@NullMarked
package dev.keyway.file.delimited;

import org.jspecify.annotations.NullMarked;
