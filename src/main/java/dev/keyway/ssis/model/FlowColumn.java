package dev.keyway.ssis.model;

/** A column of the rows between two steps, under the name that the pipeline file gives it. */
public record FlowColumn(String name, DataType type) {}
