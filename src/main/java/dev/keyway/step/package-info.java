/** The steps other than the lookup, as operations on flows. */
@NullMarked
package dev.keyway.step;

import org.jspecify.annotations.NullMarked;
