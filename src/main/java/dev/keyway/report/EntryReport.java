package dev.keyway.report;

/**
 * What became of an entry of a job that is not a pipeline's steps.
 *
 * @param place its file, line and list
 * @param action what it does, as {@code move inbox/*.csv to done}
 * @param outcome as {@code 2 files}, {@code skipped} or {@code failed}
 */
public record EntryReport(String place, String action, String outcome) {}
