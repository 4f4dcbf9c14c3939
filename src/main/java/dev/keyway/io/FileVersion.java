package dev.keyway.io;

import java.io.Serializable;

/**
 * The state of a file at one moment. Two versions differ if the file was written, truncated or
 * replaced in between, even by one of the same size and date.
 *
 * @param modifiedMillis the time of the last write, in epoch milliseconds
 * @param tag an object's checksum, or a local file's inode and the exact time of its last change. A
 *     local file's tag holds only on the machine that read it.
 */
public record FileVersion(long size, long modifiedMillis, String tag) implements Serializable {}
