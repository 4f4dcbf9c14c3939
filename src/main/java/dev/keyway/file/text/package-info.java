/** Reads, splits and writes text, for the formats that are made of lines. */
@NullMarked
package dev.keyway.file.text;

import org.jspecify.annotations.NullMarked;
