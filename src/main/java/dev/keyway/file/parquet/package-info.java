/** Parquet files. */
@NullMarked
package dev.keyway.file.parquet;

import org.jspecify.annotations.NullMarked;
