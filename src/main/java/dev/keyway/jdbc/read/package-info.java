/** Tables and queries as sources, and searches of them by key. */
@NullMarked
package dev.keyway.jdbc.read;

import org.jspecify.annotations.NullMarked;
