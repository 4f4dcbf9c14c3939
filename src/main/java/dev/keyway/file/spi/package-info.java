/** What a file format implements, and what all formats share. */
@NullMarked
package dev.keyway.file.spi;

import org.jspecify.annotations.NullMarked;
