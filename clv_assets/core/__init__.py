"""What every domain stands on: settings, inputs, SQL, stored assets, tracking and publishing."""
