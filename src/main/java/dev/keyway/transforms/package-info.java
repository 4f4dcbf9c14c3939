/** The Java API: lookups as Beam transforms. */
@NullMarked
package dev.keyway.transforms;

import org.jspecify.annotations.NullMarked;
