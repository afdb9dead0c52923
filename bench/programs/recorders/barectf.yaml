# The benchmark's events, as barectf declares them: native byte order, a one-byte type, no padding.
--- !<tag:barectf.org,2020/3/config>
trace:
  type:
    native-byte-order: little-endian
    $field-type-aliases:
      u8: {class: uint, size: 8, alignment: 8}
      u32: {class: uint, size: 32, alignment: 8}
      u64: {class: uint, size: 64, alignment: 8}
      i64: {class: sint, size: 64, alignment: 8}
      f64: {class: real, size: 64, alignment: 8}
      address: {class: uint, size: 64, alignment: 8, preferred-display-base: hex}
      text: {class: string}
    clock-types:
      cycles:
        $c-type: uint64_t
    data-stream-types:
      heap:
        $is-default: true
        $default-clock-type-name: cycles
        $features:
          event-record:
            type-id-field-type: u8
            timestamp-field-type: u64
        event-record-types:
          allocate:
            payload-field-type:
              class: struct
              members: [pool: address, base: address, size: u64]
          release:
            payload-field-type:
              class: struct
              members: [pool: address, base: address]
          copy:
            payload-field-type:
              class: struct
              members: [from: address, to: address, size: u64, age: u32, promoted: u8]
          safepoint: {}
          occupancy:
            payload-field-type:
              class: struct
              members: [pool: u32, share: f64]
          resize:
            payload-field-type:
              class: struct
              members: [reason: text, change: i64]
