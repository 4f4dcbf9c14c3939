package dev.keyway.file.spi;

import org.jspecify.annotations.Nullable;

/**
 * How to write a file.
 *
 * @param delimiter null for a tab in {@code .tsv} and otherwise a comma
 * @param header whether delimited text starts with the columns' names
 */
public record OutputSettings(
    String path,
    @Nullable Character delimiter,
    String encoding,
    boolean header,
    @Nullable String sheet) {}
