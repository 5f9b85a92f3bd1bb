load_from:
  - python_module:
      module_name: clv_assets.workspace
      location_name: clv_assets
