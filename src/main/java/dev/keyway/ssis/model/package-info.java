/** The elements, types and names that every part of the importer uses. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.ssis.model;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
