// The type of each attribute: the header's comment where it is exact, else a correction.
import { corrections } from './corrections.js';

// Missing on purpose: an array does not name its elements, and a size_t may be a count or an id.
const declaredTypes = {
  bool: 'bool',
  'char*': 'string',
  int: 'int',
  int32_t: 'int32',
  uint16_t: 'uint16',
  uint32_t: 'uint32',
  uint64_t: 'uint64',
  float: 'float',
  double: 'double',
  pid_t: 'pid',
  time_t: 'time',
  'struct timeval': 'timeval',
  'void*': 'pointer',
  pointer: 'pointer',
  pmix_alloc_directive_t: 'allocDirective',
  pmix_alloc_inheritance_t: 'allocInheritance',
  pmix_byte_object_t: 'bytes',
  'pmix_cpuset_t*': 'cpuset',
  pmix_data_range_t: 'range',
  pmix_device_type_t: 'deviceType',
  'pmix_envar_t*': 'envar',
  pmix_geometry_t: 'geometry',
  pmix_link_state_t: 'linkState',
  pmix_persistence_t: 'persistence',
  pmix_proc_state_t: 'procState',
  'pmix_proc_t*': 'proc',
  pmix_rank_t: 'rank',
  pmix_scope_t: 'scope',
  pmix_status_t: 'status',
  pmix_storage_access_type_t: 'storageAccessType',
  pmix_storage_accessibility_t: 'storageAccessibility',
  pmix_storage_medium_t: 'storageMedium',
  pmix_storage_persistence_t: 'storagePersistence',
  'pmix_topology_t*': 'topology',
};

/** The corrected type of each attribute that has one. */
export const correctedTypes = new Map();
for (const [type, names] of corrections) {
  for (const name of names.trim().split(/\s+/)) {
    if (correctedTypes.has(`PMIX_${name}`)) throw new Error(`PMIX_${name} is corrected twice`);
    correctedTypes.set(`PMIX_${name}`, type);
  }
}

/** The table's type for an attribute, or undefined if neither source gives one. */
export function typeOf(name, declared) {
  return correctedTypes.get(name) ?? declaredTypes[declared];
}
