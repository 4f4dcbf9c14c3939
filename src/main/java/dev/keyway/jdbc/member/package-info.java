/** Adds late-arriving members to a table, each once. */
@NullMarked
package dev.keyway.jdbc.member;

import org.jspecify.annotations.NullMarked;
