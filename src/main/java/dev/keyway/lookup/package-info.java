/** The lookup as an operation on flows, with one join for each strategy. */
@NullMarked
package dev.keyway.lookup;

import org.jspecify.annotations.NullMarked;
